import { useRead } from "../../api/hooks";
import { number } from "../../text/format";

export function OpenTally() {
  const open = useRead("inbox_list", { limit: 1 }).data?.counts.open;
  if (!open) return null;
  return (
    <span className="total">
      {number(open)}
      <span className="unseen"> open</span>
    </span>
  );
}
