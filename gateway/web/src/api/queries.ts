/** Server state for components: cached reads, paged lists and actions. */
import type {
  DescMessage,
  DescMethodUnary,
  MessageInitShape,
  MessageShape,
} from "@bufbuild/protobuf";
import {
  keepPreviousData,
  MutationCache,
  QueryCache,
  QueryClient,
  useInfiniteQuery,
  useMutation,
  useQuery,
} from "@tanstack/react-query";
import { call, isSignedOut } from "./client";
import { accounts } from "./services";

export const queries: QueryClient = new QueryClient({
  defaultOptions: {
    // The server is often on this machine, so the browser being offline proves nothing.
    queries: { retry: false, staleTime: 5000, networkMode: "always", refetchOnReconnect: true },
    mutations: { networkMode: "always" },
  },
  queryCache: new QueryCache({
    onError: (error, query) => {
      if (query.queryKey[0] !== accounts.getMe.name) noticeSignOut(error);
    },
  }),
  mutationCache: new MutationCache({ onError: noticeSignOut }),
});

/** Reads again whatever is on screen. */
export function refresh(): void {
  void queries.invalidateQueries();
}

function noticeSignOut(error: Error): void {
  if (isSignedOut(error)) void queries.invalidateQueries({ queryKey: [accounts.getMe.name] });
}

export function useCall<In extends DescMessage, Out extends DescMessage>(
  method: DescMethodUnary<In, Out>,
  request: MessageInitShape<In>,
  stillChanging?: (reply: MessageShape<Out>) => boolean,
) {
  return useQuery({
    queryKey: [method.name, request],
    queryFn: () => call(method, request),
    refetchInterval: ({ state }) => (state.data && stillChanging?.(state.data) ? 5000 : false),
  });
}

export function usePages<In extends DescMessage, Out extends DescMessage, Item>(
  method: DescMethodUnary<In, Out>,
  request: MessageInitShape<In>,
  itemsOf: (page: MessageShape<Out>) => Item[],
) {
  return useInfiniteQuery({
    queryKey: [method.name, request, "pages"],
    queryFn: ({ pageParam }) => call(method, { ...request, pageToken: pageParam }),
    initialPageParam: "",
    getNextPageParam: (page) => (page as { nextPageToken?: string }).nextPageToken || undefined,
    select: (data) => data.pages.flatMap(itemsOf),
    placeholderData: keepPreviousData,
  });
}

export function useAction<In extends DescMessage, Out extends DescMessage>(
  method: DescMethodUnary<In, Out>,
  onSuccess?: (reply: MessageShape<Out>) => void,
) {
  return useMutation({
    mutationFn: (request: MessageInitShape<In>) => call(method, request),
    onSuccess(reply) {
      onSuccess?.(reply);
      refresh();
    },
  });
}
