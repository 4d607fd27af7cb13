// These topics share the cluster of topics/rig.ts.
import './topics/figures.js';
import './topics/queries.js';
import './topics/feedback.js';
import './topics/evaluations.js';
