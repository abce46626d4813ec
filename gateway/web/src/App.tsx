import { lazy } from "react";
import { Link, Route, Switch } from "wouter";
import { SignInPage } from "./account/SignInPage";
import { isSignedOut } from "./api/client";
import { useCall } from "./api/queries";
import { accounts } from "./api/services";
import { AskPage } from "./ask/AskPage";
import { Shell } from "./shell/Shell";
import { Page } from "./ui/Page";
import { Loaded } from "./ui/states";

const AboutPage = lazy(() => import("./about/AboutPage"));
const CheckPage = lazy(() => import("./check/CheckPage"));
const HistoryPage = lazy(() => import("./history/HistoryPage"));
const LibraryPage = lazy(() => import("./library/LibraryPage"));
const RunPage = lazy(() => import("./run/RunPage"));
const SettingsPage = lazy(() => import("./settings/SettingsPage"));
const WorkspacePage = lazy(() => import("./library/WorkspacePage"));

export function App({ linkProblem }: { linkProblem?: Error }) {
  const me = useCall(accounts.getMe, {});
  if (isSignedOut(me.error)) return <SignInPage linkProblem={linkProblem} />;
  if (!me.data) {
    return (
      <main className="centred">
        <Loaded query={me}>{() => null}</Loaded>
      </main>
    );
  }
  return (
    <Shell user={me.data}>
      <Switch>
        <Route path="/" component={AskPage} />
        <Route path="/runs/:id">{({ id }) => <RunPage id={id} />}</Route>
        <Route path="/check" component={CheckPage} />
        <Route path="/library" component={LibraryPage} />
        <Route path="/library/:id">{({ id }) => <WorkspacePage id={id} />}</Route>
        <Route path="/history" component={HistoryPage} />
        <Route path="/settings">
          <SettingsPage user={me.data} />
        </Route>
        <Route path="/about" component={AboutPage} />
        <Page title="No such page" lead="The address may be mistyped or out of date.">
          <Link href="/">Ask a question</Link>
        </Page>
      </Switch>
    </Shell>
  );
}
