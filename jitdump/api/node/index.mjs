export { default, profile, PerfMeasurement } from './index.cjs';
