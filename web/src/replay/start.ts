// The static build starts here, and the normal one imports nothing from this folder.
import "./replay.css";
import { token } from "../api/token";
import { network } from "../api/transport";
import { indexFile, keyOf, replyFile, type Recording, type Reply } from "./recording";

const notRecorded: Reply = {
  status: 501,
  type: "application/problem+json",
  body: JSON.stringify({
    status: 501,
    detail:
      "This is a recording: it holds only the examples and the pages that they lead to, and it can change nothing. " +
      "For the real thing, run “make demo” in Assay's source folder, and open the link that it prints.",
  }),
};

async function load<T>(file: string) {
  const response = await fetch(file);
  if (!response.ok) throw new Error(`The file ${file} is missing from the recording.`);
  return (await response.json()) as T;
}

const { made, requests } = await load<Recording>(indexFile);

network.fetch = async (url, { method = "GET", body }) => {
  const place = requests.indexOf(keyOf(method, url, typeof body === "string" ? body : ""));
  const reply = place < 0 ? notRecorded : await load<Reply>(replyFile(place));
  return new Response(reply.body, { status: reply.status, headers: { "Content-Type": reply.type } });
};

// Time goes on from the recording, so that its escalations have not all expired.
const realNow = Date.now;
const age = realNow() - made;
Date.now = () => realNow() - age;

// This is never stored, and never sent.
token.set("recording");

await import("../main");
