import { useRead } from "../../api/hooks";
import type { Result } from "../../api/types";
import { grouped, type Colour } from "./drawing";
import type { Node } from "./fold";
import { Shape } from "./shapes";

export type Community = Result<"detect_threat_communities">["communities"][number] & { title: string };

export const palette: Colour[] = ["accent", "unknown", "brass", "watch", "danger", "good"];

/** The communities, the largest first, and the one that a node is in or is a mark of. */
export function useCommunities() {
  const query = useRead("detect_threat_communities", { limit: 500 });
  const all = query.data?.communities.map((community, i): Community => ({ ...community, title: `Community ${i + 1}` })) ?? [];
  const byNode = new Map(all.flatMap((community) => [...community.actors, ...community.shared].map((node) => [node.id, community])));
  return { query, all, communityOf: (node: Node) => byNode.get(node.id) };
}

export interface Coloured {
  community: Community;
  members: Node[];
  colour: Colour;
}

/** The communities of some nodes. There are more of them than colours, so those with the most nodes get one. */
export function useColours(nodes: Node[]) {
  const { all, communityOf } = useCommunities();
  const present = [...grouped(nodes, communityOf)]
    .flatMap(([community, members]) => (community ? [{ community, members }] : []))
    .toSorted((a, b) => b.members.length - a.members.length);
  const chosen = present.slice(0, palette.length).map(({ community }) => community);
  // One of the largest keeps its colour from picture to picture.
  const spare = palette.filter((_, i) => !chosen.some((community) => community === all[i]));
  const coloured = present.map((entry): Coloured => {
    const colour = chosen.includes(entry.community) ? (palette[all.indexOf(entry.community)] ?? spare.shift()) : undefined;
    return { ...entry, colour: colour ?? "edge" };
  });
  return { coloured, colourOf: (node: Node) => coloured.find(({ members }) => members.some(({ id }) => id === node.id))?.colour };
}

interface LegendProps {
  coloured: Coloured[];
  lit?: string;
  onLight: (title: string | undefined) => void;
}

export function CommunityLegend({ coloured, lit, onLight }: LegendProps) {
  if (coloured.length === 0) return null;
  return (
    <div className="legend" role="group" aria-label="Highlight a community">
      Communities
      {coloured.map(({ community: { title, actors }, colour }) => (
        <button
          key={title}
          className="chip"
          title={title}
          aria-pressed={title === lit}
          onClick={() => onLight(title === lit ? undefined : title)}
        >
          <Shape of="actor" colour={colour} /> {title.replace("Community ", "")} · like {actors[0]?.name}
        </button>
      ))}
    </div>
  );
}
