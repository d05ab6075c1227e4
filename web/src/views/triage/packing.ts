import type { Report } from "../../api/types";

/** Browsers take longer addresses, but mail and chat programs cut them. */
const longestLink = 60_000;
/** A link's few kilobytes could otherwise unfold to fill the memory. */
const largestReport = 20 << 20;

async function pack(report: Report) {
  const packed = await new Response(new Blob([JSON.stringify(report)]).stream().pipeThrough(new CompressionStream("deflate-raw"))).bytes();
  return btoa(Array.from(packed, (byte) => String.fromCharCode(byte)).join(""))
    .replaceAll("+", "-")
    .replaceAll("/", "_")
    .replaceAll("=", "");
}

/** A report as part of a link. If it is too long, the least urgent of each list go, and the copy says so. */
export async function packForLink(report: Report): Promise<{ packed: string; cut?: string }> {
  let [packed, cut] = [await pack(report), ""];
  for (let most = 256; packed.length > longestLink && most >= 1; most /= 2) {
    cut = `To fit in a link, this copy has only the first ${most} of each list. Its counts are those of the whole report.`;
    const first = <Item>(items: Item[]) => items.slice(0, most);
    const { findings, suppressed, dismissed, fixes, unchecked, notes = [] } = report;
    packed = await pack({
      ...report,
      findings: first(findings),
      suppressed: first(suppressed),
      dismissed: first(dismissed),
      fixes: first(fixes),
      unchecked: first(unchecked),
      notes: [cut, ...notes],
    });
  }
  return { packed, cut };
}

export async function unpack(packed: string): Promise<Report> {
  const bytes = Uint8Array.from(atob(packed.replaceAll("-", "+").replaceAll("_", "/")), (char) => char.charCodeAt(0));
  let length = 0;
  const bounded = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, rest) {
      if ((length += chunk.length) > largestReport) throw new Error("too large");
      rest.enqueue(chunk);
    },
  });
  return (await new Response(
    new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate-raw")).pipeThrough(bounded),
  ).json()) as Report;
}
