/** Calls the gateway. Each method's route and types come from the protos. */
import {
  create,
  type DescMessage,
  type DescMethod,
  type DescMethodUnary,
  fromJson,
  getOption,
  type JsonObject,
  type JsonValue,
  type MessageInitShape,
  type MessageShape,
  toJson,
} from "@bufbuild/protobuf";
import { exposure } from "@proto/options_pb";

type Fields = Record<string, unknown>;

/** A failure whose message gives the cause and the remedy. `status` is 0 if nothing answered. */
export class ApiError extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

export function isSignedOut(error: unknown): boolean {
  return error instanceof ApiError && error.status === 401;
}

/** A newer server may send fields that this build does not know. */
export function decode<Schema extends DescMessage>(schema: Schema, json: JsonValue) {
  return fromJson(schema, json, { ignoreUnknownFields: true });
}

/** Where a request goes. Fields that its path does not take go in the query, or else the body. */
export function route(method: DescMethod, request: Fields) {
  const [verb = "", template = ""] = getOption(method, exposure).http.split(" ");
  const message = create(method.input, request);
  const fields = toJson(method.input, message, { useProtoFieldName: true }) as JsonObject;
  const path = template.replace(/{(\w+)}/g, (_, name: string) => {
    const value = String(fields[name]);
    delete fields[name];
    return encodeURIComponent(value);
  });
  if (verb === "POST" || verb === "PUT") return { verb, url: path, body: JSON.stringify(fields) };
  const query = new URLSearchParams(Object.entries(fields).map(([k, v]) => [k, String(v)]));
  return { verb, url: query.size ? `${path}?${query}` : path };
}

export async function send(method: DescMethod, request: Fields, form?: FormData) {
  const { verb, url, body } = route(method, request);
  // No other site can set a custom header, so it proves that the cookie was meant to be used.
  const headers = new Headers({ "X-Ibid-CSRF": "1" });
  if (body && !form) headers.set("Content-Type", "application/json");
  const response = await fetch(url, { method: verb, headers, body: form ?? body }).catch(() => {
    throw new ApiError("Ibid cannot be reached. Check your connection and that it is running.", 0);
  });
  if (response.ok) return response;
  const reply = await response.json().catch(() => undefined);
  const fallback = `The server answered with status ${response.status}. Try again in a moment.`;
  throw new ApiError(reply?.error?.message ?? fallback, response.status);
}

export async function call<In extends DescMessage, Out extends DescMessage>(
  method: DescMethodUnary<In, Out>,
  request: MessageInitShape<In>,
): Promise<MessageShape<Out>> {
  const response = await send(method, request);
  return decode(method.output, await response.json());
}
