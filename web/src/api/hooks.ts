import { QueryClient, skipToken, useInfiniteQuery, useMutation, useQuery } from "@tanstack/react-query";
import { isPassing } from "./stream";
import { token } from "./token";
import { call, connected } from "./transport";
import type { Input, Operation, Result } from "./types";

// The server is usually on this machine, so the browser's idea of being offline says nothing.
export const cache = new QueryClient({
  defaultOptions: {
    queries: { staleTime: 10_000, networkMode: "always", retry: (failures, error) => failures < 1 && isPassing(error) },
    mutations: { networkMode: "always" },
  },
});

token.subscribe(() => cache.clear());
connected.subscribe(() => {
  if (connected.get()) void cache.invalidateQueries();
});

/** Reads an operation's result. With null for the input it waits. */
export function useRead<Name extends Operation>(name: Name, input: Input<Name> | null, options: { refetchInterval?: number } = {}) {
  return useQuery({ queryKey: [name, input], queryFn: input ? ({ signal }) => call(name, input, signal) : skipToken, ...options });
}

/** Reads a list a page at a time. `items` has all that were read so far. */
export function usePages<Name extends Operation, Item>(name: Name, input: Input<Name> | null, itemsOf: (page: Result<Name>) => Item[]) {
  const query = useInfiniteQuery({
    queryKey: [name, input, "pages"],
    queryFn: input ? ({ signal, pageParam }) => call(name, pageParam ? { ...input, cursor: pageParam } : input, signal) : skipToken,
    initialPageParam: "",
    getNextPageParam: (page) => (page as { next_cursor?: string }).next_cursor,
  });
  const first = query.data?.pages[0];
  return { ...query, data: first && { first, items: query.data?.pages.flatMap(itemsOf) ?? [] } };
}

/** Calls an operation that changes something, and then reads everything on the screen again. */
export function useWrite<Name extends Operation>(name: Name, onSuccess?: (result: Result<Name>, input: Input<Name>) => void) {
  return useMutation({
    mutationFn: (input: Input<Name>) => call(name, input),
    onSuccess: (result, input) => {
      onSuccess?.(result, input);
      void cache.invalidateQueries();
    },
  });
}

export function useMeta() {
  return useRead("get_meta", {}).data;
}

/** Whether the caller's role allows an operation. */
export function useAllowed(name: Operation) {
  return useMeta()?.tools.some((tool) => tool.name === name && tool.allowed) ?? false;
}
