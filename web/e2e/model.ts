import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { expect } from "./fixtures";
import type { Server } from "./server";

/** Gives Assay a scripted model on loopback, which holds its answer back until it is let go. */
export async function withModel(assay: Server, answer: string) {
  let letGo: (value?: unknown) => void = () => undefined;
  const released = new Promise((resolve) => (letGo = resolve));
  const model = createServer((_, reply) => {
    void released.then(() => {
      const chunk = {
        choices: [{ index: 0, delta: { content: answer }, finish_reason: "stop" }],
        usage: { prompt_tokens: 900, completion_tokens: 20 },
      };
      reply.writeHead(200, { "Content-Type": "text/event-stream", Connection: "close" });
      reply.end(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`);
    });
  });
  await once(model.listen(0, "127.0.0.1").unref(), "listening");
  const settings = { model: "scripted", model_url: `http://127.0.0.1:${(model.address() as AddressInfo).port}/v1`, model_context: "16000" };
  await assay.call("change_settings", { settings: Object.entries(settings).map(([key, value]) => ({ key, value })) });
  await expect.poll(() => assay.call("get_meta").catch(() => null)).toMatchObject({ model: true });
  return letGo;
}
