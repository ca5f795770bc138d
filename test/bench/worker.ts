import { serveJobs } from '../../sim/batch';
import { runJob } from './jobs';

serveJobs(runJob);
