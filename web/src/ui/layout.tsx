import { ChevronLeft } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { usePath } from "../shell/location";

interface PageProps {
  title: string;
  /** A line under the title. */
  about?: ReactNode;
  actions?: ReactNode;
  /** The list that this page is an item of. */
  back?: [path: string, title: string];
  children: ReactNode;
}

export function Page({ title, about, actions, back, children }: PageProps) {
  return (
    <div className="page">
      <title>{`${title} · Assay`}</title>
      <div className="page-head">
        <div>
          {back && (
            <Link href={back[0]} className="back">
              <ChevronLeft /> {back[1]}
            </Link>
          )}
          <h1>{title}</h1>
          {about && <div className="page-about">{about}</div>}
        </div>
        {actions && <div className="row actions">{actions}</div>}
      </div>
      {children}
    </div>
  );
}

interface CardProps {
  title: string;
  total?: number;
  actions?: ReactNode;
  /** The content reaches the edges, as a table or a list of rows does. */
  flush?: boolean;
  children: ReactNode;
}

export function Card({ title, total, actions, flush, children }: CardProps) {
  return (
    <section className="card" aria-label={title}>
      <div className="card-head">
        <h2>
          {title} {total !== undefined && <span className="total">{total.toLocaleString("en")}</span>}
        </h2>
        {actions && <div className="row actions">{actions}</div>}
      </div>
      <div className={flush ? undefined : "padded stack"}>{children}</div>
    </section>
  );
}

/** The parts of a view, each with its own address. */
export function Tabs({ label, tabs }: { label: string; tabs: [path: string, title: string][] }) {
  const [path] = usePath();
  return (
    <nav className="tabs" aria-label={label}>
      {tabs.map(([href, title]) => (
        <Link key={href} href={href} aria-current={href === path ? "page" : undefined}>
          {title}
        </Link>
      ))}
    </nav>
  );
}

/** Names with their values. One with no value is left out. */
export function Facts({ of }: { of: Record<string, ReactNode> }) {
  return (
    <dl className="facts">
      {Object.entries(of)
        .filter(([, value]) => !!value || value === 0)
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

export function Disclosure({ summary, open, children }: { summary: ReactNode; open?: boolean; children: ReactNode }) {
  return (
    <details open={open}>
      <summary>{summary}</summary>
      <div className="stack">{children}</div>
    </details>
  );
}
