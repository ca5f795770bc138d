module.exports = require('./suites').quick;

process.env.SAMPLE_SWEEPS = 'true';
