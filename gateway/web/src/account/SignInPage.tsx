import "./account.css";
import { useState } from "react";
import { useAction, useCall } from "@/api/queries";
import { accounts } from "@/api/services";
import { Logo } from "@/shell/Logo";
import { Button } from "@/ui/buttons";
import { Input, submitting } from "@/ui/fields";
import { useTitle } from "@/ui/Page";
import { Failure } from "@/ui/states";
import { GoogleButton } from "./GoogleButton";
import { Terms } from "./Terms";

export function SignInPage({ linkProblem }: { linkProblem?: Error }) {
  const options = useCall(accounts.getSignInOptions, {}).data;
  const [registering, setRegistering] = useState(false);
  // Loading the page afresh leaves nothing of an earlier user's in memory.
  const signIn = useAction(accounts.createSession, () => location.reload());
  const register = useAction(accounts.register, () => location.reload());
  const action = registering ? register : signIn;
  const title = registering ? "Create an account" : "Sign in";
  useTitle(title);
  return (
    <main className="centred glow">
      <div className="sign-in stack">
        <Logo />
        <h1>{title}</h1>
        <p className="muted">Research in which every sentence is checked against its source.</p>
        <form
          className="composer stack"
          onSubmit={submitting(({ text, raw }) =>
            action.mutate({ email: text("email"), password: raw("password") }),
          )}
        >
          <Input label="Email" name="email" type="email" autoComplete="username" required />
          <Input
            label={registering ? "Password, 12 characters or more" : "Password"}
            name="password"
            type="password"
            autoComplete={registering ? "new-password" : "current-password"}
            required
          />
          <Failure error={action.isIdle ? linkProblem : action.error} />
          <Button type="submit" tone="primary" busy={action.isPending}>
            {title}
          </Button>
          {options?.googleClientId && (
            <GoogleButton
              clientId={options.googleClientId}
              onCredential={(googleCredential) => {
                setRegistering(false);
                signIn.mutate({ googleCredential });
              }}
            />
          )}
          {options?.openRegistration && (
            <Button tone="quiet" onClick={() => setRegistering(!registering)}>
              {registering ? "I have an account" : "I am new here"}
            </Button>
          )}
        </form>
        <p className="muted small">
          If you run this server, open the link that <code>ibid serve</code> printed. If you have
          lost your password, ask its owner for a sign-in link.
        </p>
        {options && <Terms options={options} />}
      </div>
    </main>
  );
}
