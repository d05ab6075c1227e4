import { grouped, isNarrow, type Dot, type Drawing } from "./drawing";

/** Where a dot goes, and on which side of it the label is. */
export interface Place {
  x: number;
  y: number;
  side?: "left" | "right";
}

type Places = Map<string, Place>;

const row = 29;

/** Every dot's place. For forces, it is where they start from. */
export function arrange(drawing: Drawing): Places {
  return { fans: inFans, steps: inSteps, tree: inOutline, forces: nearHubs }[drawing.layout](drawing);
}

function hubsOf({ dots, lines }: Drawing) {
  const hubs = dots.filter((dot) => dot.role === "hub");
  const joined = new Set(lines.flatMap(({ from, to }) => [from + to, to + from]));
  return { hubs, spokes: dots.filter((dot) => dot.role !== "hub"), isJoined: (a: Dot, b: Dot) => joined.has(a.id + b.id) };
}

/** Each spoke has a row to itself, so no two labels can meet. A lone hub has a fan on either side. */
function inFans(drawing: Drawing) {
  const places: Places = new Map();
  const { hubs, spokes, isJoined } = hubsOf(drawing);
  const fans = hubs.map((hub) => spokes.filter((spoke) => isJoined(hub, spoke)));
  const spread = (fan: Dot[], centre: Place, reach: number) =>
    fan.forEach((dot, i) => {
      const offset = i - (fan.length - 1) / 2;
      const bow = Math.cos((offset / fan.length) * 1.9);
      places.set(dot.id, { x: centre.x + reach * bow, y: centre.y + offset * row, side: reach < 0 ? "left" : "right" });
    });
  const columns = isNarrow() ? 1 : 2;
  const height = (Math.max(...fans.map((fan) => fan.length)) + 1) * row;
  hubs.forEach((hub, i) => {
    const [centre, fan = []] = [{ x: (i % columns) * 340, y: Math.floor(i / columns) * height }, fans[i]];
    const isTwoSided = hubs.length === 1 && columns === 2;
    const half = isTwoSided ? Math.ceil(fan.length / 2) : fan.length;
    places.set(hub.id, centre);
    spread(fan.slice(0, half), centre, isTwoSided ? 175 : 130);
    spread(fan.slice(half), centre, -175);
  });
  return places;
}

/** Each dot is one step after the last that leads to it, and level with those that do. */
function inSteps({ dots, lines }: Drawing) {
  const before = grouped(
    lines.map((line) => (line.backward ? { from: line.to, to: line.from } : line)),
    (line) => line.to,
  );
  const steps = new Map<string, number>();
  const stepOf = (id: string): number => {
    if (!steps.has(id)) {
      steps.set(id, 0); // which ends a cycle
      steps.set(id, Math.max(0, ...(before.get(id) ?? []).map((line) => stepOf(line.from) + 1)));
    }
    return steps.get(id) ?? 0;
  };
  const levels = new Map<string, number>();
  const levelOf = (dot: Dot) => {
    const parents = before.get(dot.id) ?? [];
    return parents.reduce((sum, line) => sum + (levels.get(line.from) ?? 0), 0) / (parents.length || 1);
  };
  const places: Places = new Map();
  const columns = [...grouped(dots, (dot) => stepOf(dot.id))].toSorted(([a], [b]) => a - b);
  const isDownward = isNarrow() && columns.every(([, column]) => column.length <= 4);
  const stride = Math.max(160, 560 / Math.max(columns.length - 1, 2));
  for (const [step, column] of columns) {
    column
      .toSorted((a, b) => levelOf(a) - levelOf(b))
      .forEach((dot, i) => {
        const level = i - (column.length - 1) / 2;
        levels.set(dot.id, level);
        places.set(dot.id, isDownward ? { x: level * 135, y: step * 115 } : { x: step * stride, y: level * 66 });
      });
  }
  return places;
}

/** Each dot is under the first that leads to it, and further in. Long labels have a whole row. */
function inOutline({ dots, lines }: Drawing) {
  const places: Places = new Map();
  const after = grouped(lines, (line) => line.from);
  const visit = (id: string, depth: number) => {
    if (places.has(id)) return;
    places.set(id, { x: depth * 56, y: places.size * row, side: "right" });
    for (const line of after.get(id) ?? []) visit(line.to, depth + 1);
  };
  const isLedTo = (dot: Dot) => lines.some((line) => line.to === dot.id);
  for (const dot of dots.toSorted((a, b) => +isLedTo(a) - +isLedTo(b))) visit(dot.id, 0);
  return places;
}

/** Starting from the same places, the forces give the same picture. */
function nearHubs(drawing: Drawing) {
  const places: Places = new Map();
  const { hubs, spokes, isJoined } = hubsOf(drawing);
  const goldenAngle = 2.4;
  hubs.forEach((hub, i) => {
    const angle = (2 * Math.PI * i) / hubs.length;
    places.set(hub.id, { x: -160 * Math.cos(angle), y: 160 * Math.sin(angle) });
  });
  spokes.forEach((dot, i) => {
    const own = hubs.filter((hub) => isJoined(hub, dot)).flatMap((hub) => places.get(hub.id) ?? []);
    const mean = (axis: "x" | "y") => own.reduce((sum, place) => sum + place[axis], 0) / (own.length || 1);
    places.set(dot.id, { x: 1.5 * mean("x") + 110 * Math.cos(i * goldenAngle), y: 1.5 * mean("y") + 110 * Math.sin(i * goldenAngle) });
  });
  return places;
}
