/** What the watchdog takes up when nothing is wrong, and at ten times the usual size. */

import { synthesize } from '../../../sim/engine';
import { figureTable, type Report } from '../text';
import { idleFigures, stopFigures } from './cost-figures';
import { checkFigures, sweepFigures } from './size-figures';

export async function footprint(): Promise<Report> {
  const assembly = await synthesize();
  const figures = [
    ...(await idleFigures()),
    ...(await stopFigures(assembly)),
    ...(await checkFigures(assembly)),
    ...(await sweepFigures(assembly)),
  ];
  return { text: figureTable(figures), isRight: true };
}
