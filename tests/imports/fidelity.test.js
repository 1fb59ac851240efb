// No value changes on its way in, and no row is left out.
import { Home } from '../support/home.js';
import { testCells } from './cells.js';
import { testMargins } from './margins.js';
import { Importer } from './support.js';
import { testTargets } from './targets.js';

const importer = new Importer(Home.ready());
for (const define of [testCells, testMargins, testTargets]) define(importer);
