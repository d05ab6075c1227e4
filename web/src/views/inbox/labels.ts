import type { InboxItem, Input } from "../../api/types";

export type Kind = NonNullable<Input<"inbox_list">["type"]>;

export const kinds: Record<Kind, string> = {
  "high-impact-verification": "High-impact verification",
  "severity-override": "Severity override",
  "false-positive-review": "False-positive review",
  "intelligence-conflict": "Intelligence conflict",
  "attribution-uncertainty": "Attribution uncertainty",
  "novel-technique": "Novel technique",
};

export const kindOf = (item: InboxItem) => kinds[item.type as Kind];

/** A confidence is rounded down, so that it never seems to reach a threshold that it missed. */
export const scoreOf = ({ score }: InboxItem["confidence"]) => (score < 0.1 ? score : Math.floor(score * 100 + 1e-9) / 100);
