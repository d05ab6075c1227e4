import { useSyncExternalStore } from "react";

// A view's address is in the fragment, which a browser never sends: no question or indicator reaches a proxy's log.

function subscribe(listener: () => void) {
  addEventListener("hashchange", listener);
  return () => removeEventListener("hashchange", listener);
}

const usePart = (index: number) => useSyncExternalStore(subscribe, () => location.hash.slice(1).split("?")[index] ?? "");

export function navigate(to: string, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", `#${to}`);
  dispatchEvent(new HashChangeEvent("hashchange"));
}

export function usePath(): [string, typeof navigate] {
  const path = usePart(0);
  return [path.startsWith("/") ? path : "/", navigate];
}

export type Query = Record<string, string | undefined>;

/** A view's address, such as `to("/graph", { name })`. What is empty is left out. */
export function to(path: string, query: Query = {}) {
  const search = new URLSearchParams(Object.entries(query).filter((entry): entry is [string, string] => !!entry[1])).toString();
  return search ? `${path}?${search}` : path;
}

/** The address's query, and a way to change some of it. */
export function useQueryParts(): [Query, (changes: Query, options?: { replace?: boolean }) => void] {
  const [path] = usePath();
  const query = Object.fromEntries(new URLSearchParams(usePart(1)));
  return [query, (changes, options) => navigate(to(path, { ...query, ...changes }), options)];
}
