import type { Preferences } from "@proto/accounts_pb";
import { type Entries, Input, Select } from "@/ui/fields";

const LANGUAGES =
  "ar bn cs da de el en es fa fi fr he hi hu id it ja ko nl no pl pt ro ru sv sw th tr uk ur vi zh";
const names = new Intl.DisplayNames("en", { type: "language" });

/** The options that can be set for one question, or saved for all. */
export function PreferenceFields({ saved }: { saved?: Preferences }) {
  const languages = [...new Set([...LANGUAGES.split(" "), saved?.language || "en"])]
    .map((code) => ({ code, name: names.of(code) ?? code }))
    .sort((a, b) => a.name.localeCompare(b.name));
  return (
    <>
      <Input
        label="Length in words"
        name="words"
        type="number"
        min={50}
        max={12000}
        placeholder="Automatic"
        defaultValue={saved?.words || undefined}
      />
      <Select label="Language" name="language" defaultValue={saved?.language}>
        <option value="">Automatic</option>
        {languages.map(({ code, name }) => (
          <option key={code} value={code}>
            {name}
          </option>
        ))}
      </Select>
      <Input
        label="Only these sites"
        name="includeSites"
        placeholder="who.int, nature.com"
        defaultValue={saved?.includeSites.join(", ")}
      />
      <Input
        label="Never these sites"
        name="excludeSites"
        placeholder="example.com"
        defaultValue={saved?.excludeSites.join(", ")}
      />
    </>
  );
}

export function readPreferences({ number, text, list }: Entries) {
  return {
    words: number("words"),
    language: text("language"),
    includeSites: list("includeSites"),
    excludeSites: list("excludeSites"),
  };
}
