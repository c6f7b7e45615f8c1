import { linuxPlatform } from './linux/linux-platform.ts';
import type { Platform } from './platform-interface.ts';
import { portablePlatform } from './portable/portable-platform.ts';

/** False also under RETRYCTL_PORTABLE, which makes Linux behave as other systems do. */
const isLinux = process.platform === 'linux' && !process.env.RETRYCTL_PORTABLE;
let chosen: Platform | undefined;

function choose(): Platform {
  const portable = portablePlatform(isLinux);
  return (isLinux && linuxPlatform(portable)) || portable;
}

/** The choice loads koffi, so it is made on first use: `plan` and a plain request do without. */
export const platform = (): Platform => (chosen ??= choose());

/** For a shortcut that is not worth the choosing. */
export const platformIfChosen = (): Platform | undefined => chosen;
