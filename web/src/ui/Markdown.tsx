import { memo, type ReactNode } from "react";
import ReactMarkdown from "react-markdown";
import gfm from "remark-gfm";
import { Outside } from "./text";

const citePrefix = "#cite-";
// The server escapes the brackets in feeds' text, so only its own citations match.
const citation = /(?<!\\)\[(E\d+(?:, ?E\d+)*)]/g;

interface MarkdownProps {
  text: string;
  /** Draws a citation such as E1. Without it they are left out. */
  cite?: (id: string) => ReactNode;
}

/** An answer's Markdown. It can hold no HTML and no image, and a bare address never becomes a link. */
export const Markdown = memo(function Markdown({ text, cite }: MarkdownProps) {
  const source = text.replace(citation, (_, ids: string) => (cite ? ids.replace(/(E\d+)(, ?)?/g, `[$1](${citePrefix}$1)`) : ""));
  return (
    <div className="prose">
      <ReactMarkdown
        remarkPlugins={[[gfm, { singleTilde: false }]]}
        disallowedElements={["img", "input"]}
        components={{
          h1: "h3",
          h2: "h3",
          h3: "h4",
          a: ({ href, node, children }) => {
            if (href?.startsWith(citePrefix)) return cite?.(href.slice(citePrefix.length));
            return source[node?.position?.start.offset ?? -1] === "[" ? <Outside href={href}>{children}</Outside> : children;
          },
          table: ({ children }) => <ProseTable>{children}</ProseTable>,
        }}
      >
        {source}
      </ReactMarkdown>
    </div>
  );
});

export function ProseTable({ children }: { children: ReactNode }) {
  return (
    <div className="table" tabIndex={0}>
      <table>{children}</table>
    </div>
  );
}
