import { useMutation } from "@tanstack/react-query";
import { ArrowUp, Wrench } from "lucide-react";
import { useState } from "react";
import { useMeta } from "../../api/hooks";
import { Problem } from "../../api/transport";
import { navigate } from "../../shell/location";
import { count } from "../../text/format";
import { PopoverButton } from "../../ui/overlays";
import { Failure } from "../../ui/states";
import { startRun } from "../run/useRun";

const examples = {
  "Our systems": ["Which threat actors can reach our systems, and what should we patch first?", "Are we affected by CVE-2021-44228?"],
  Threats: ["What tools does APT41 use?", "Compare APT28 and APT29"],
  Techniques: ["How do I mitigate T1003.001?", "Who uses Mimikatz?"],
  Vulnerabilities: ["We run Apache 2.4.49, how bad is it?", "How bad is CVE-2014-0160?"],
};

interface ComposerProps {
  draft?: string;
  follows?: string;
  busy: boolean;
  withExamples: boolean;
}

export function Composer({ draft = "", follows, busy, withExamples }: ComposerProps) {
  const [text, setText] = useState(draft);
  const [tools, setTools] = useState<string[]>();
  const [withModel, setWithModel] = useState(true);
  const hasModel = useMeta()?.model;
  const asking = useMutation({
    mutationFn: (question: string) => startRun("ask", { question, follows, tools, no_model: !withModel || undefined }),
    onSuccess: (run) => {
      setText("");
      navigate(`/ask/${run}`);
    },
  });
  const canSend = !!text.trim() && !busy && !asking.isPending;
  const isModelAway = asking.error instanceof Problem && asking.error.status === 503 && hasModel;
  return (
    <>
      <form
        className="composer card"
        onSubmit={(event) => {
          event.preventDefault();
          if (canSend) asking.mutate(text);
        }}
      >
        <textarea
          aria-label="Question"
          placeholder={follows ? "Ask a follow-up" : "Ask about an actor, a technique, a CVE, an indicator or your own systems"}
          rows={2}
          maxLength={4000}
          autoFocus
          value={text}
          onChange={(event) => setText(event.target.value)}
          onKeyDown={(event) => {
            if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
            event.preventDefault();
            event.currentTarget.form?.requestSubmit();
          }}
        />
        <Failure
          error={
            isModelAway ? new Error(`${asking.error?.message.split(";")[0] ?? ""}. Untick the model to ask without it.`) : asking.error
          }
        />
        <div className="row">
          <ToolPicker chosen={tools} onChange={setTools} />
          {hasModel && (
            <label className="muted">
              <input type="checkbox" checked={withModel} onChange={(event) => setWithModel(event.target.checked)} /> Use the model
            </label>
          )}
          <button className="primary send" aria-disabled={!canSend}>
            <ArrowUp /> Ask
          </button>
        </div>
      </form>
      {withExamples && (
        <div className="examples">
          {Object.entries(examples).map(([topic, questions]) => (
            <section key={topic}>
              <h2 className="eyebrow">{topic}</h2>
              {questions.map((question) => (
                <button key={question} data-example onClick={() => asking.mutate(question)}>
                  {question}
                </button>
              ))}
            </section>
          ))}
        </div>
      )}
    </>
  );
}

/** With no choice made, every tool may be used. */
function ToolPicker({ chosen, onChange }: { chosen?: string[]; onChange: (chosen?: string[]) => void }) {
  const offered = useMeta()?.tools.filter((tool) => tool.for_models && !tool.writes && tool.toolset !== "cases") ?? [];
  const names = offered.map((tool) => tool.name);
  const current = chosen ?? names;
  const set = (some: string[], on: boolean) => {
    const next = names.filter((name) => (some.includes(name) ? on : current.includes(name)));
    onChange(next.length === names.length ? undefined : next);
  };
  return (
    <PopoverButton
      className="quiet"
      title="Tools"
      label={
        <>
          <Wrench /> {chosen ? count(chosen.length, "tool") : "All tools"}
        </>
      }
    >
      <p className="muted">Only the ticked tools are used. If an answer needs another, it says so.</p>
      {[...Map.groupBy(offered, (tool) => tool.toolset)].map(([toolset, tools]) => {
        const members = tools.map((tool) => tool.name);
        return (
          <fieldset key={toolset} className="tool-picker">
            <legend>
              <label>
                <input
                  type="checkbox"
                  checked={members.every((name) => current.includes(name))}
                  onChange={(e) => set(members, e.target.checked)}
                />
                <strong>{toolset}</strong>
              </label>
            </legend>
            {tools.map(({ name, description }) => (
              <label key={name} title={description} className="mono">
                <input type="checkbox" checked={current.includes(name)} onChange={(e) => set([name], e.target.checked)} /> {name}
              </label>
            ))}
          </fieldset>
        );
      })}
    </PopoverButton>
  );
}
