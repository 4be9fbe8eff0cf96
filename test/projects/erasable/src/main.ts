import { spawn } from 'green-arena';
import { area } from './area.ts';
import { measure, refuse } from './tasks.ts';

const measured = await spawn(measure, { width: 6, height: 7 });
console.log(measured.area, measured.code === String(area) ? 'same compiler' : measured.code);
await spawn(refuse).catch((error) => console.log(/tasks\.\w+:\d+/.exec(error.stack)?.[0]));
