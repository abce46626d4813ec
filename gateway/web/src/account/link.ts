import { call } from "@/api/client";
import { accounts } from "@/api/services";

const tokenInAddress = () => new URLSearchParams(location.hash.slice(1)).get("sign-in");

/** Spends the one-time token of a `/#sign-in=TOKEN` link. Returns the failure, if there is one. */
export async function signInByLink(): Promise<Error | undefined> {
  // Pasting the link over an open page changes only the fragment, which loads nothing.
  addEventListener("hashchange", () => tokenInAddress() && location.reload());
  const linkToken = tokenInAddress();
  if (!linkToken) return;
  history.replaceState(null, "", location.pathname + location.search);
  try {
    await call(accounts.createSession, { linkToken });
  } catch (error) {
    return error as Error;
  }
}
