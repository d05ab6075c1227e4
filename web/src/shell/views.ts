import {
  BookOpen,
  Boxes,
  FolderSearch,
  House,
  Inbox,
  Library,
  ListChecks,
  MessageSquareText,
  Rss,
  Settings2,
  Waypoints,
  type LucideIcon,
} from "lucide-react";
import { lazy, type ComponentType } from "react";
import Home from "../views/home/Home";
import { OpenTally } from "../views/inbox/Tally";

export interface View {
  path: string;
  title: string;
  icon: LucideIcon;
  component: ComponentType;
  /** Shows a number beside the title in the menu. */
  tally?: ComponentType;
  /** It asks nothing of the server, and so needs no token. */
  open?: boolean;
}

export const views: View[] = [
  { path: "/", title: "Home", icon: House, component: Home },
  { path: "/ask", title: "Ask", icon: MessageSquareText, component: lazy(() => import("../views/ask/Ask")) },
  { path: "/triage", title: "Triage", icon: ListChecks, component: lazy(() => import("../views/triage/Triage")) },
  { path: "/graph", title: "Graph", icon: Waypoints, component: lazy(() => import("../views/graph/Graph")) },
  { path: "/intel", title: "Intelligence", icon: Library, component: lazy(() => import("../views/intel/Intelligence")) },
  { path: "/inventory", title: "Inventory", icon: Boxes, component: lazy(() => import("../views/inventory/Inventory")) },
  { path: "/cases", title: "Cases", icon: FolderSearch, component: lazy(() => import("../views/cases/Cases")) },

  { path: "/inbox", title: "Inbox", icon: Inbox, component: lazy(() => import("../views/inbox/Inbox")), tally: OpenTally },
  { path: "/feeds", title: "Feeds", icon: Rss, component: lazy(() => import("../views/feeds/Feeds")) },
  { path: "/system", title: "System", icon: Settings2, component: lazy(() => import("../views/system/System")) },
  { path: "/docs", title: "Docs", icon: BookOpen, component: lazy(() => import("../views/docs/Docs")), open: true },
];
