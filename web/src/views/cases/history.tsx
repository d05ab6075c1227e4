import { usePages } from "../../api/hooks";
import { defangText } from "../../text/defang";
import { minute, number, words } from "../../text/format";
import { Card } from "../../ui/layout";
import { Empty, Loaded, More } from "../../ui/states";
import { When } from "../../ui/text";
import { FactButton } from "./parts";

/** What happened in the world. */
export function Timeline({ id }: { id: string }) {
  const timeline = usePages("case_timeline", { case: id }, (page) => page.timeline);
  return (
    <Card title="Timeline" total={timeline.data?.first.total} flush>
      <Loaded query={timeline}>
        {({ items }) =>
          items.length === 0 ? (
            <Empty title="Nothing is dated yet">A finding with a time appears here.</Empty>
          ) : (
            <ol className="padded case-timeline">
              {items.map((entry) => (
                <li key={entry.seq}>
                  <small>
                    {[entry.occurred_at && minute(entry.occurred_at), entry.tactic && words(entry.tactic), entry.note]
                      .filter(Boolean)
                      .join(" · ")}
                  </small>
                  <FactButton of={entry.key}>
                    <span className="clamped">{entry.text}</span>
                  </FactButton>
                </li>
              ))}
            </ol>
          )
        }
      </Loaded>
      <More of={timeline} />
    </Card>
  );
}

/** Who did what to the case. */
export function Log({ id }: { id: string }) {
  const log = usePages("case_log", { case: id }, (page) => page.log);
  return (
    <Card title="Changes" total={log.data?.first.total} flush>
      <Loaded query={log}>
        {({ items }) => (
          <ol className="rows">
            {items.map((event, i) => (
              <li key={i}>
                <div className="grow">
                  <p>
                    {event.author} {defangText(event.action)}
                  </p>
                  <small>
                    <When time={event.at} /> · score {number(event.score)}
                  </small>
                </div>
              </li>
            ))}
          </ol>
        )}
      </Loaded>
      <More of={log} />
    </Card>
  );
}
