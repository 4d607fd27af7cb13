import './topics/rig.js';
import './topics/connecting.js';
import './topics/both-kinds.js';
import './topics/postgres.js';
import './topics/row-security.js';
import './topics/mysql.js';
import './topics/faults.js';
import './topics/planner.js';
