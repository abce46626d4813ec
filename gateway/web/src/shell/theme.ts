export const THEMES = [
  { value: "dark", label: "Dark" },
  { value: "light", label: "Light" },
  { value: "system", label: "System" },
];

const KEY = "ibid-theme";
const systemIsLight = matchMedia("(prefers-color-scheme: light)");
systemIsLight.addEventListener("change", applyTheme);

export const chosenTheme = () => localStorage.getItem(KEY) ?? "dark";

export function chooseTheme(theme: string): void {
  localStorage.setItem(KEY, theme);
  applyTheme();
}

export function applyTheme(): void {
  const theme = chosenTheme();
  const light = theme === "system" ? systemIsLight.matches : theme === "light";
  document.documentElement.dataset.theme = light ? "light" : "dark";
}
