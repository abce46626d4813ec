import "./settings.css";
import type { User } from "@proto/accounts_pb";
import { useState } from "react";
import { useAction, useCall } from "@/api/queries";
import { accounts } from "@/api/services";
import { PreferenceFields, readPreferences } from "@/ask/PreferenceFields";
import { chooseTheme, chosenTheme, THEMES } from "@/shell/theme";
import { Button } from "@/ui/buttons";
import { Segmented, submitting } from "@/ui/fields";
import { Page, Part } from "@/ui/Page";
import { Failure, Loaded } from "@/ui/states";
import { ApiKeys } from "./ApiKeys";
import { Erasure, Password, Sessions } from "./account";
import { Providers } from "./Providers";

export default function SettingsPage({ user }: { user: User }) {
  const [theme, setTheme] = useState(chosenTheme);
  return (
    <Page title="Settings">
      <div className="settings">
        <Part title="Appearance" lead="Kept in this browser.">
          <Segmented
            label="Theme"
            options={THEMES}
            value={theme}
            onChange={(chosen) => {
              chooseTheme(chosen);
              setTheme(chosen);
            }}
          />
        </Part>
        <Preferences />
        <Providers />
        <ApiKeys />
        {user.email && <Password user={user} />}
        <Sessions />
        <Erasure user={user} />
      </div>
    </Page>
  );
}

function Preferences() {
  const preferences = useCall(accounts.getPreferences, {});
  const save = useAction(accounts.updatePreferences);
  return (
    <Part title="Preferences" lead="Used wherever a question's own options are silent.">
      <Loaded query={preferences}>
        {(saved) => (
          <form
            className="stack"
            onChange={save.reset}
            onSubmit={submitting((entries) =>
              save.mutate({ preferences: readPreferences(entries) }),
            )}
          >
            <div className="fields">
              <PreferenceFields saved={saved} />
            </div>
            <Failure error={save.error} />
            <div className="row">
              <Button type="submit" busy={save.isPending}>
                Save preferences
              </Button>
              <span className="muted" role="status">
                {save.isSuccess && "Saved."}
              </span>
            </div>
          </form>
        )}
      </Loaded>
    </Part>
  );
}
