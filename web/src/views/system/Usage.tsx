import { useState } from "react";
import { Bar, BarChart, CartesianGrid, Tooltip, XAxis, YAxis } from "recharts";
import { Link } from "wouter";
import { useAllowed, useRead, useWrite } from "../../api/hooks";
import type { Result } from "../../api/types";
import { defangText } from "../../text/defang";
import { duration, number } from "../../text/format";
import { Options } from "../../ui/forms";
import { Card, Disclosure, Facts } from "../../ui/layout";
import { Status, titleOf, toneOf } from "../../ui/marks";
import { Empty, Failure, Loaded, Notice } from "../../ui/states";
import { Table } from "../../ui/Table";
import { pathOf, Waterfall } from "../run/parts";

type Day = Result<"run_statistics">["days"][number];

const decisions = ["act", "attend", "track-star", "track", "none", "unknown"];
const axis = { stroke: "var(--line)", tick: { fill: "var(--muted)", fontSize: 12 }, tickLine: false };
const money = (cost: number) => cost.toLocaleString("en", { minimumFractionDigits: 2, maximumFractionDigits: 4 });

export default function Usage() {
  const statistics = useRead("run_statistics", { days: 30 });
  return (
    <>
      <Card title="Decisions in the last 30 days">
        <Loaded query={statistics}>{({ days }) => <Decisions days={days} />}</Loaded>
      </Card>
      <div className="halves">
        <Spending days={statistics.data?.days ?? []} />
        <Latency />
      </div>
    </>
  );
}

function Decisions({ days }: { days: Day[] }) {
  const totalOf = (decision: string) => days.reduce((sum, day) => sum + (day.decisions[decision] ?? 0), 0);
  const made = decisions.filter(totalOf);
  if (made.length === 0)
    return <Empty title="No decision yet">Each triage, gate and question about a vulnerability is counted here.</Empty>;
  return (
    <>
      <div className="row tally">
        {made.map((decision) => (
          <Status key={decision} of={decision} label={`${number(totalOf(decision))} ${titleOf(decision)}`} />
        ))}
      </div>
      <BarChart responsive data={days} width="100%" height={220} margin={{ top: 4, right: 4 }} title="Decisions on each day">
        <CartesianGrid vertical={false} stroke="var(--line)" />
        <XAxis dataKey="day" tickFormatter={(day: string) => day.slice(5)} minTickGap={24} {...axis} />
        <YAxis allowDecimals={false} width={36} axisLine={false} {...axis} />
        <Tooltip cursor={{ fill: "var(--raised)" }} wrapperClassName="chart-tip" isAnimationActive={false} />
        {made.map((decision) => (
          <Bar
            key={decision}
            name={titleOf(decision)}
            dataKey={(day: Day) => day.decisions[decision]}
            stackId="day"
            fill={`var(--${toneOf(decision)})`}
            stroke="var(--surface)"
            maxBarSize={28}
            isAnimationActive={false}
          />
        ))}
      </BarChart>
      <Disclosure summary="As a table">
        <Table
          label="Decisions by day"
          rows={days.filter((day) => day.runs > 0)}
          columns={[
            { title: "Day", cell: (day) => day.day },
            ...made.map((decision) => ({ title: titleOf(decision), numeric: true, cell: (day: Day) => day.decisions[decision] })),
          ]}
        />
      </Disclosure>
    </>
  );
}

function Spending({ days }: { days: Day[] }) {
  const state = useRead("model_status", {});
  const [stop, resume] = [useWrite("stop_models"), useWrite("resume_models")];
  const [mayStop, mayResume] = [useAllowed("stop_models"), useAllowed("resume_models")];
  const month = (of: (day: Day) => number) => days.reduce((sum, day) => sum + of(day), 0);
  const toggle = state.data?.stopped
    ? mayResume && <button onClick={() => resume.mutate({})}>Release the kill switch</button>
    : mayStop && !!state.data?.models.length && <button onClick={() => stop.mutate({})}>Stop all models</button>;
  return (
    <Card title="Usage and cost" actions={toggle}>
      <Failure error={stop.error ?? resume.error} />
      <Loaded query={state}>
        {({ models, stopped, spent, limits }) => (
          <>
            {stopped && <Notice warning>The kill switch is on: {stopped}.</Notice>}
            <Facts
              of={{
                Models: models.map((m) => `${m.name} (${m.roles.join(", ")})`).join("; ") || "None, so code writes every answer",
                "Tokens, last 24 hours": `${number(spent.input_tokens + spent.output_tokens)}${limits.daily_tokens ? ` of ${number(limits.daily_tokens)}` : ""}`,
                "Cost, last 24 hours": `${money(spent.cost)}${limits.daily_cost ? ` of ${money(limits.daily_cost)}` : ""}`,
                "Runs, 30 days": number(month((day) => day.runs)),
                "Tokens, 30 days": number(month((day) => day.usage.input_tokens + day.usage.output_tokens)),
                "Cost, 30 days": money(month((day) => day.usage.cost)),
              }}
            />
          </>
        )}
      </Loaded>
    </Card>
  );
}

function Latency() {
  const recent = useRead("list_runs", { limit: 20 });
  const [chosen, choose] = useState<string>();
  const id = chosen ?? recent.data?.runs[0]?.run;
  const run = useRead("get_run", id ? { run: id } : null).data;
  return (
    <Card title="Where a run's time went" actions={run && <Link href={pathOf(run)}>Open it</Link>}>
      <Loaded query={recent}>
        {({ runs }) =>
          runs.length === 0 ? (
            <Empty title="No run yet" />
          ) : (
            <>
              <select aria-label="Run" value={id} onChange={(event) => choose(event.target.value)}>
                <Options of={runs.map((r) => [r.run, `${defangText(r.question).slice(0, 70)} (${duration(r.took_micros)})`] as const)} />
              </select>
              <Waterfall steps={run?.steps ?? []} />
            </>
          )
        }
      </Loaded>
    </Card>
  );
}
