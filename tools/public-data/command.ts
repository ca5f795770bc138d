/** `npm run public-data -- FOLDER`: plays a public data set to the product. Exits with 1 on a missed target. */

import { runOnFolder } from '../run';
import { score } from './score';
import { setIn } from './sets';

runOnFolder('public-data', async (folder) => {
  const { name, play, targets } = setIn(folder);
  const { text, isMet } = score(await play(folder), targets);
  console.log(`${name}\n\n${text}`);
  return isMet;
});
