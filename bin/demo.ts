import { demoCommand } from '../cli/commands/demo';

void demoCommand().parseAsync();
