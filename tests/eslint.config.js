import js from '@eslint/js';
import globals from 'globals';

export default [
  js.configs.recommended,
  { rules: { eqeqeq: 'error', 'no-shadow': 'error', 'no-var': 'error', 'prefer-const': 'error' } },
  { files: ['tests/**/*.js'], languageOptions: { globals: globals.node } },
  { files: ['plugins/console/web/**/*.js', 'tests/console/*.js'], languageOptions: { globals: globals.browser } },
];
