// Serves the table of load.js with the build in HOWDAH_TEST_BUILD, until the parent process goes.
import { prepareHome, startHowdah } from './load.js';

const home = await prepareHome();
const { peer } = await startHowdah(home);
process.on('disconnect', () => process.exit());
process.send({ url: peer.url, token: home.token });
