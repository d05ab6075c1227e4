import { useRef, type ReactNode } from "react";
import type { Pick } from "./links";

interface StageProps {
  picture: ReactNode;
  panel: ReactNode;
  /** The picture in words. Picking from it leads to the panel, which may be far away. */
  list: (onPick: Pick) => ReactNode;
  onPick: Pick;
}

export function Stage({ picture, panel, list, onPick }: StageProps) {
  const aside = useRef<HTMLElement>(null);
  const pickAndGo = (id: string) => {
    onPick(id);
    aside.current?.focus();
  };
  return (
    <div className="columns graph-stage">
      {picture}
      <aside ref={aside} className="stack graph-panel" aria-label="Details" tabIndex={-1}>
        {panel}
      </aside>
      {/* eslint-disable-next-line react-hooks/refs -- the list calls it on a click, and not while it is drawn */}
      {list(pickAndGo)}
    </div>
  );
}
