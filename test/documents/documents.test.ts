// These topics share the cluster of documents/rig.ts.
import './documents/ingestion.js';
import './documents/search.js';
import './documents/separation.js';
import './documents/recovery.js';
