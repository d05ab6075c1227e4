import type { SentFile } from "./types";

// The server's limit is on the request, in which base64 takes a third more.
const largest = 47 << 20;

/** A file as operations take it. Its bytes go as they are, so the server alone decides how to read them. */
export function toSent(file: File): Promise<SentFile> {
  return new Promise((resolve, reject) => {
    if (file.size > largest) throw new Error(`${file.name} is larger than the page's limit of ${largest >> 20} MB; use the command line.`);
    const reader = new FileReader();
    reader.onload = () => resolve({ name: file.name, base64: (reader.result as string).split(";base64,").at(-1) });
    reader.onerror = () => reject(new Error(`${file.name} could not be read.`));
    reader.readAsDataURL(file);
  });
}

export function save(name: string, content: string) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}
