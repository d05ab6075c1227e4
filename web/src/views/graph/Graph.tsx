import { Route } from "lucide-react";
import { useEffect, useId, useState } from "react";
import { useRead } from "../../api/hooks";
import { navigate, to, useQueryParts } from "../../shell/location";
import { Form } from "../../ui/forms";
import { Page } from "../../ui/layout";
import { Neighbours } from "./Neighbours";
import { Overview } from "./Overview";
import { Paths } from "./Paths";

export default function Graph() {
  const [{ name, paths }, change] = useQueryParts();
  const actions = (
    <>
      <Search key={name} onFind={(found) => navigate(to("/graph", { name: found, paths }))} />
      <button aria-pressed={!!paths} onClick={() => change({ paths: paths ? undefined : "1", path: undefined, pick: undefined })}>
        <Route /> Show attack paths
      </button>
    </>
  );
  return (
    <Page title="Graph" actions={actions}>
      {paths ? <Paths key={name} name={name} /> : name ? <Neighbours key={name} name={name} /> : <Overview />}
    </Page>
  );
}

const typingPause = 250;

function Search({ onFind }: { onFind: (name: string) => void }) {
  const [typed, setTyped] = useState("");
  const [settled, setSettled] = useState("");
  useEffect(() => {
    const timer = setTimeout(() => setSettled(typed.trim()), typingPause);
    return () => clearTimeout(timer);
  }, [typed]);
  const close = useRead("graph_query", settled.length >= 4 && settled.length <= 300 ? { name: settled, limit: 1 } : null).data;
  const list = useId();
  return (
    <search className="graph-search">
      <Form inline submit="Find" onSubmit={() => onFind(typed.trim())}>
        <input
          type="search"
          list={list}
          aria-label="Find in the graph"
          placeholder="An actor, a technique, a CVE, an asset…"
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
        />
        <datalist id={list}>
          {[...new Set([...(close?.entities.map((entity) => entity.name) ?? []), ...(close?.similar ?? [])])].map((name) => (
            <option key={name} value={name} />
          ))}
        </datalist>
      </Form>
    </search>
  );
}
