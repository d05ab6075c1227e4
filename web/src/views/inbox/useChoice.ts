import { useState } from "react";
import type { InboxItem } from "../../api/types";

/** The candidates that the analyst holds to be right. Of those that compete, none is chosen for them. */
export function useChoice({ candidates = [], several }: InboxItem) {
  const ids = candidates.map((candidate) => candidate.id);
  const [picked, setPicked] = useState(several || ids.length === 1 ? ids : []);
  return {
    control: several ? "checkbox" : "radio",
    chosen: ids.filter((id) => picked.includes(id)),
    toggle: (id: string) => setPicked(!several ? [id] : picked.includes(id) ? picked.filter((other) => other !== id) : [...picked, id]),
  };
}

export type Choice = ReturnType<typeof useChoice>;
