import { KeyRound } from "lucide-react";
import { call } from "@/api/client";
import { useAction, useCall } from "@/api/queries";
import { accounts } from "@/api/services";
import { day } from "@/format";
import { Button, CopyButton } from "@/ui/buttons";
import { DeleteButton } from "@/ui/Dialog";
import { submitting } from "@/ui/fields";
import { Part } from "@/ui/Page";
import { Failure, Loaded } from "@/ui/states";

export function ApiKeys() {
  const keys = useCall(accounts.listApiKeys, {});
  const create = useAction(accounts.createApiKey);
  const made = keys.data?.keys.some(({ id }) => id === create.data?.id) && create.data;
  return (
    <Part title="API keys" lead="For programs that call Ibid as you.">
      <form
        className="inline-form"
        onSubmit={submitting(({ text, form }) =>
          create.mutate({ name: text("name") }, { onSuccess: () => form.reset() }),
        )}
      >
        <input
          className="input"
          name="name"
          aria-label="Name of a new key"
          placeholder="What is it for?"
          required
        />
        <Button type="submit" busy={create.isPending}>
          Create key
        </Button>
      </form>
      <Failure error={create.error} />
      {made && (
        <div className="card stack" role="status">
          <p>Copy this key now. It will not be shown again.</p>
          <div className="row">
            <code className="grow">{made.secret}</code>
            <CopyButton text={made.secret} />
          </div>
        </div>
      )}
      <Loaded query={keys}>
        {({ keys }) => (
          <ul className="list" aria-label="API keys">
            {keys.map(({ id, name, hint, created }) => (
              <li key={id}>
                <KeyRound />
                <bdi className="grow clipped">{name}</bdi>
                <span className="muted small">
                  …{hint} · {day(created)}
                </span>
                <DeleteButton
                  label="Revoke this key"
                  action={() => call(accounts.deleteApiKey, { id })}
                >
                  Whatever uses “<bdi>{name}</bdi>” will stop working at once.
                </DeleteButton>
              </li>
            ))}
            {!keys.length && <li className="muted">You have made no keys.</li>}
          </ul>
        )}
      </Loaded>
    </Part>
  );
}
