import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  resolve: { tsconfigPaths: true },
  build: {
    outDir: "../ibid_gateway/static",
    emptyOutDir: true,
    // The content security policy allows no font from a data: address.
    assetsInlineLimit: 0,
    cssCodeSplit: false,
    rolldownOptions: {
      // Otherwise the first page is two dozen tiny files.
      output: { codeSplitting: { groups: [{ name: "app", tags: ["$initial"] }] } },
    },
    license: { fileName: "licenses.md" },
  },
  server: { proxy: { "/v1": "http://127.0.0.1:8000" } },
});
