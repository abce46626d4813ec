import { History, Info, Library, Plus, Settings, ShieldCheck } from "lucide-react";

export const MAIN_PLACES = [
  { path: "/", label: "New research", icon: Plus },
  { path: "/check", label: "Check a report", icon: ShieldCheck },
  { path: "/library", label: "Library", icon: Library },
  { path: "/history", label: "History", icon: History },
];

export const OTHER_PLACES = [
  { path: "/settings", label: "Settings", icon: Settings },
  { path: "/about", label: "About", icon: Info },
];
