import js from "@eslint/js";
import hooks from "eslint-plugin-react-hooks";
import { defineConfig } from "eslint/config";
import ts from "typescript-eslint";

export default defineConfig(
  { ignores: ["dist", "static", "test-results", "src/api/generated.d.ts"] },
  js.configs.recommended,
  { files: ["**/*.{ts,tsx}"], extends: [ts.configs.strictTypeChecked], languageOptions: { parserOptions: { projectService: true } } },
  { files: ["src/**"], extends: [hooks.configs.flat.recommended] },
  {
    files: ["**/*.{ts,tsx}"],
    rules: {
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
      // It is about a compiler that the page does not use.
      "react-hooks/incompatible-library": "off",
      "no-restricted-syntax": [
        "error",
        { selector: "JSXAttribute[name.name='dangerouslySetInnerHTML']", message: "Feeds' and users' text stays text." },
        { selector: "MemberExpression[property.name=/^(inner|outer)HTML$/]", message: "Feeds' and users' text stays text." },
      ],
    },
  },
);
