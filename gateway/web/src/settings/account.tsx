import type { User } from "@proto/accounts_pb";
import { Monitor } from "lucide-react";
import { call } from "@/api/client";
import { useAction, useCall } from "@/api/queries";
import { accounts, research } from "@/api/services";
import { moment } from "@/format";
import { Button } from "@/ui/buttons";
import { DeleteButton } from "@/ui/Dialog";
import { Input, submitting } from "@/ui/fields";
import { Part } from "@/ui/Page";
import { Failure, Loaded } from "@/ui/states";

export function Password({ user }: { user: User }) {
  const change = useAction(accounts.changePassword);
  const submit = submitting(({ raw, form }) =>
    change.mutate(
      { oldPassword: raw("old"), newPassword: raw("new") },
      { onSuccess: () => form.reset() },
    ),
  );
  return (
    <Part
      title="Password"
      lead="Changing it signs you out everywhere else. After a sign-in link, the old one is not needed."
    >
      <form className="stack" onSubmit={submit}>
        <div className="fields">
          {user.hasPassword && (
            <Input
              label="Old password"
              name="old"
              type="password"
              autoComplete="current-password"
            />
          )}
          <Input
            label="New password"
            name="new"
            type="password"
            autoComplete="new-password"
            minLength={12}
            required
          />
        </div>
        <Failure error={change.error} />
        <div className="row">
          <Button type="submit" busy={change.isPending}>
            Set password
          </Button>
          <span className="muted" role="status">
            {change.isSuccess && "Changed."}
          </span>
        </div>
      </form>
    </Part>
  );
}

export function Sessions() {
  const sessions = useCall(accounts.listSessions, {});
  const end = useAction(accounts.deleteSession);
  return (
    <Part title="Sign-ins" lead="Where you are signed in.">
      <Loaded query={sessions}>
        {({ sessions }) => (
          <ul className="list">
            {sessions.map(({ id, created, current }) => (
              <li key={id}>
                <Monitor /> <span className="grow">Since {moment(created)}</span>
                {current ? (
                  <span className="badge">This browser</span>
                ) : (
                  <Button onClick={() => end.mutate({ id })}>End</Button>
                )}
              </li>
            ))}
          </ul>
        )}
      </Loaded>
      <Failure error={end.error} />
    </Part>
  );
}

export function Erasure({ user }: { user: User }) {
  // Loading the page afresh leaves nothing of what was erased in memory.
  const leave = () => location.assign("/");
  return (
    <Part title="Your data" lead="Erase it from this server.">
      <div className="row">
        <DeleteButton
          spelledOut
          label="Delete all my data"
          action={() => call(research.deleteMyData, {}).then(leave)}
        >
          All your research, workspaces, snapshots and caches will be erased. Your account stays.
        </DeleteButton>
        {user.email && (
          <DeleteButton
            spelledOut
            label="Delete my account"
            action={() => call(accounts.deleteUser, { id: user.id }).then(leave)}
          >
            Your account will be erased, with its keys, research and workspaces.
          </DeleteButton>
        )}
      </div>
    </Part>
  );
}
