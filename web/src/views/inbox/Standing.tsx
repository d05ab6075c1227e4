import { AlarmClock, CalendarClock, Check, Timer, Undo2, X } from "lucide-react";
import { createStore } from "../../api/store";
import type { InboxItem } from "../../api/types";
import { capital, day, minute } from "../../text/format";

/** How long an item has left, or what became of it. */
export function Standing({ item }: { item: InboxItem }) {
  if (item.decision) {
    const Icon = item.undone || item.status === "withdrawn" ? Undo2 : item.status === "rejected" ? X : Check;
    return (
      <span className="standing">
        <Icon /> {item.undone ? "Undone" : capital(item.status)}
      </span>
    );
  }
  if (item.deferred_until) {
    return (
      <span className="standing" title={minute(item.deferred_until)}>
        <CalendarClock /> Deferred to {day(item.deferred_until)}
      </span>
    );
  }
  return item.expires && <Countdown to={item.expires} isOver={item.status === "expired"} />;
}

// All countdowns share it, so that they tick together.
const clock = createStore(Date.now());
setInterval(() => clock.set(Date.now()), 1000);

const anHour = 3600;
const twoDigits = (n: number) => String(Math.floor(n)).padStart(2, "0");

function Countdown({ to, isOver }: { to: string; isOver: boolean }) {
  const left = Math.ceil((Date.parse(to) - clock.useValue()) / 1000);
  const hasEnded = isOver || left <= 0;
  const isNear = hasEnded || left < anHour;
  return (
    <span className="standing" role="timer" title={minute(to)} data-tone={hasEnded ? "danger" : isNear ? "warning" : undefined}>
      {isNear ? <AlarmClock /> : <Timer />}{" "}
      {hasEnded ? "Expired" : `${Math.floor(left / anHour)}:${twoDigits((left % anHour) / 60)}:${twoDigits(left % 60)} left`}
    </span>
  );
}
