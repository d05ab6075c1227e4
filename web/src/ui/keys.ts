import { useEffect, useEffectEvent, type KeyboardEvent as ReactKeyboardEvent } from "react";

/** Acts on a single key, unless the user is typing or a dialog is open. */
export function useKey(key: string, act: () => void) {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const isTyping = event.target instanceof Element && event.target.matches("input:not([type=radio], [type=checkbox]), textarea, select");
    if (event.key !== key || event.ctrlKey || event.metaKey || event.altKey || isTyping || document.querySelector("dialog[open]")) return;
    event.preventDefault();
    act();
  });
  useEffect(() => {
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
}

/** Sends the form that has the focus on Ctrl+Enter or Cmd+Enter. */
export function sendOnControlEnter(event: ReactKeyboardEvent) {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) (event.target as Element).closest("form")?.requestSubmit();
}
