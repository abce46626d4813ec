import { useEffect, useEffectEvent, useRef, useState } from "react";
import { Failure } from "@/ui/states";

declare const google: {
  accounts: {
    id: {
      initialize(options: {
        client_id: string;
        callback(reply: { credential: string }): void;
      }): void;
      renderButton(parent: HTMLElement, options: { width: number }): void;
    };
  };
};

type Props = { clientId: string; onCredential: (credential: string) => void };

/** Google draws its own button. Its script is loaded only where the operator has turned this on. */
export function GoogleButton({ clientId, onCredential }: Props) {
  const holder = useRef<HTMLDivElement>(null);
  const [failed, setFailed] = useState(false);
  const deliver = useEffectEvent(onCredential);
  useEffect(() => {
    const script = document.createElement("script");
    script.src = "https://accounts.google.com/gsi/client";
    script.onerror = () => setFailed(true);
    script.onload = () => {
      if (!holder.current) return;
      const { id } = google.accounts;
      id.initialize({ client_id: clientId, callback: (reply) => deliver(reply.credential) });
      id.renderButton(holder.current, { width: holder.current.clientWidth });
    };
    document.head.append(script);
    return () => script.remove();
  }, [clientId]);
  const message = "Google sign-in could not be loaded. Reload the page, or use a password.";
  return failed ? <Failure error={{ message }} /> : <div ref={holder} />;
}
