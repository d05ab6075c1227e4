import "./ask.css";
import { Plus } from "lucide-react";
import { useState } from "react";
import { Link, useRoute } from "wouter";
import { useMeta } from "../../api/hooks";
import { useQueryParts } from "../../shell/location";
import { Page } from "../../ui/layout";
import { History } from "../run/parts";
import { Composer } from "./Composer";
import { Turn } from "./Turn";

export default function Ask() {
  const run = useRoute("/ask/:run")[1]?.run;
  const [{ q }] = useQueryParts();
  // The next question follows this run, which it can only once that is stored.
  const [settled, setSettled] = useState<{ run: string; failed: boolean }>();
  const hasModel = useMeta()?.model;
  return (
    <Page
      title="Ask"
      about={`Every answer cites its evidence. ${hasModel ? "Code checks what the model writes." : "No model is set up, so code writes it."}`}
      actions={
        run && (
          <Link className="button" href="/ask">
            <Plus /> New conversation
          </Link>
        )
      }
    >
      <div className="columns">
        <div className="stack">
          {run && <Turn key={run} id={run} onSettled={setSettled} />}
          <Composer
            key={q}
            draft={q}
            follows={settled?.failed ? undefined : run}
            busy={!!run && settled?.run !== run}
            withExamples={!run}
          />
        </div>
        <History kind="ask" current={run} />
      </div>
    </Page>
  );
}
