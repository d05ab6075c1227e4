import { createStore } from "../api/store";

const key = "assay.theme";
const system = matchMedia("(prefers-color-scheme: dark)");
const chosen = () => localStorage.getItem(key) ?? (system.matches ? "dark" : "light");

export const theme = createStore(chosen());

function apply() {
  document.documentElement.dataset.theme = chosen();
  theme.set(chosen());
}

export function toggleTheme() {
  localStorage.setItem(key, theme.get() === "dark" ? "light" : "dark");
  apply();
}

system.addEventListener("change", apply);
apply();
