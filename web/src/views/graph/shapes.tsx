import type { Colour } from "./drawing";

/** The corners of a regular figure, the first at the top. With several radii it is a star. */
function corners(count: number, ...radii: number[]) {
  return Array.from({ length: count }, (_, i) => {
    const [angle, radius] = [(2 * Math.PI * i) / count, radii[i % radii.length] ?? 1];
    return [radius * Math.sin(angle), -radius * Math.cos(angle)];
  }).flat();
}

const arm = 0.35;

/** Each kind's outline, as x and y from -1 to 1. The canvas and the legend draw from the same numbers. */
export const outlines = {
  actor: corners(32, 0.92),
  campaign: corners(10, 1, 0.5),
  malware: corners(4),
  tool: corners(6),
  threat: corners(16, 1, 0.65),
  technique: [-0.78, -0.78, 0.78, -0.78, 0.78, 0.78, -0.78, 0.78],
  vulnerability: [0, -0.95, 1, 0.8, -1, 0.8],
  software: corners(5),
  asset: [-1, -0.8, 1, -0.8, 1, 0.45, 0.25, 0.45, 0.55, 0.9, -0.55, 0.9, -0.25, 0.45, -1, 0.45],
  sector: [-1, 0.8, -1, -0.3, -0.35, 0, -0.35, -0.55, 0.35, -0.2, 0.35, -0.9, 1, -0.9, 1, 0.8],
  tactic: [-1, -0.75, 0.3, -0.75, 1, 0, 0.3, 0.75, -1, 0.75, -0.4, 0],
  mitigation: [0, -1, 0.85, -0.7, 0.75, 0.35, 0, 1, -0.75, 0.35, -0.85, -0.7],
  detection: [-1, -0.85, 1, -0.85, 0.25, 0.1, 0.25, 1, -0.25, 0.7, -0.25, 0.1],
  report: [-0.7, -1, 0.2, -1, 0.7, -0.45, 0.7, 1, -0.7, 1],
  indicator: [-arm, -1, arm, -1, arm, -arm, 1, -arm, 1, arm, arm, arm, arm, 1, -arm, 1, -arm, arm, -1, arm, -1, -arm, -arm, -arm],
  infrastructure: [-0.55, -0.65, 0.55, -0.65, 1, 0.65, -1, 0.65],
  identity: [-0.5, -0.7, 1, -0.7, 0.5, 0.7, -1, 0.7],
  location: [-0.4, -1, 0.4, -1, 0.75, -0.4, 0, 1, -0.75, -0.4],
};

export type ShapeName = keyof typeof outlines;

export const shapeOf = (kind: string) => (Object.hasOwn(outlines, kind) ? (kind as ShapeName) : "threat");

export function Shape({ of, colour = "edge" }: { of: ShapeName; colour?: Colour }) {
  return (
    <svg className="shape" viewBox="-1 -1 2 2" aria-hidden>
      <polygon points={outlines[of].join(" ")} fill={`var(--${colour})`} />
    </svg>
  );
}
