import { mergeConfig, type Plugin } from "vite";
import { record } from "./record/record";
import { indexFile, replyFile, type Recording } from "./src/replay/recording";
import normal from "./vite.config";

const banner = `<aside class="recording" aria-label="Recording"><strong>This is a recording</strong><span> of Assay on its sample data,
  with no server behind it</span>. For the real thing, run <code>make demo</code>.</aside>`;

/** Records the sample, and has the page start from that recording. */
function replay(): Plugin {
  let policy = "";
  return {
    name: "replay",
    async buildStart() {
      const recorded = await record();
      // A meta tag cannot carry this directive.
      policy = recorded.policy.replace(/frame-ancestors[^;]*;? ?/, "");
      const emit = (fileName: string, content: object) => this.emitFile({ type: "asset", fileName, source: JSON.stringify(content) });
      emit(indexFile, { made: Date.now(), requests: [...recorded.replies.keys()] } satisfies Recording);
      [...recorded.replies.values()].forEach((reply, place) => emit(replyFile(place), reply));
      console.log(`Recorded ${recorded.replies.size} replies.`);
    },
    transformIndexHtml: {
      order: "pre",
      handler: (html) =>
        html
          .replace("src/main.tsx", "src/replay/start.ts")
          .replace("<link", `<meta http-equiv="Content-Security-Policy" content="${policy}" />\n    <link`)
          .replace("<body>", `<body>${banner}`),
    },
  };
}

export default mergeConfig(normal, {
  plugins: [replay()],
  logLevel: "warn",
  build: { outDir: "static", rolldownOptions: { checks: { pluginTimings: false } } },
});
