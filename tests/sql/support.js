import { Home } from '../support/home.js';
import { makeFolder } from '../support/basics.js';

/** A home with the feature, a project named default and an owner's token. */
export function makeHome({ features = 'projects,database,sql', config = '', env } = {}) {
  const home = new Home({ config: `[server]\nfeatures=${features}\n${config}`, env: { PGSANDBOX_HOME: makeFolder(), ...env } });
  home.setUp();
  return home;
}

export const onProfile = (url) => `[postgres]\nprofile=main\n[profile main]\nurl=${url}\n`;
