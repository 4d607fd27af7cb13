// Twenty related tables of an invented shop, as CSV files.
type Cell = (row: number) => string | number;

const id: Cell = (row) => row + 1;
const ref =
  (count: number): Cell =>
  (row) =>
    ((row * 7) % count) + 1;
const among =
  (...values: string[]): Cell =>
  (row) =>
    values[row % values.length]!;
const named =
  (prefix: string): Cell =>
  (row) =>
    `${prefix} ${row + 1}`;
const amount: Cell = (row) => (((row * 3571) % 90_000) / 100 + 5).toFixed(2);
const day: Cell = (row) => new Date(Date.UTC(2025, 0, 1 + ((row * 13) % 600))).toISOString().slice(0, 10);

const TABLES: Record<string, [rows: number, columns: Record<string, Cell>]> = {
  regions: [4, { id, name: among('North', 'South', 'East', 'West') }],
  customers: [
    400,
    {
      id,
      name: (row) => (row === 250 ? 'Zephyr Marine Ltd' : `Buyer ${row}`),
      email: (row) => `b${row}@example.com`,
      region_id: ref(4),
      segment: among('Retail', 'Wholesale', 'Public'),
      status: among('ACTIVE', 'ACTIVE', 'CLOSED'),
      signed_up: day,
    },
  ],
  orders: [
    900,
    {
      id,
      customer_id: ref(400),
      store_id: ref(12),
      status: among('PAID', 'PAID', 'SHIPPED', 'CANCELLED'),
      total: amount,
      ordered_on: day,
    },
  ],
  order_items: [2000, { id, order_id: ref(900), product_id: ref(60), quantity: ref(9), unit_price: amount }],
  products: [
    60,
    { id, name: named('Article'), category_id: ref(6), supplier_id: ref(10), list_price: amount },
  ],
  categories: [6, { id, name: among('Garden', 'Kitchen', 'Toys', 'Tools', 'Books', 'Sport') }],
  suppliers: [10, { id, name: named('Maker'), country: among('DE', 'CN', 'US') }],
  stores: [12, { id, name: named('Branch'), region_id: ref(4), opened_on: day }],
  employees: [
    50,
    { id, name: named('Clerk'), store_id: ref(12), department_id: ref(5), salary: amount, hired_on: day },
  ],
  departments: [5, { id, name: among('Floor', 'Finance', 'Logistics', 'Marketing', 'Support') }],
  payments: [
    800,
    { id, order_id: ref(900), method: among('card', 'transfer', 'cash'), amount, paid_on: day },
  ],
  refunds: [40, { id, payment_id: ref(800), reason: among('damaged', 'late', 'unwanted'), amount }],
  shipments: [600, { id, order_id: ref(900), carrier_id: ref(3), warehouse_id: ref(3), shipped_on: day }],
  carriers: [3, { id, name: among('Swift', 'Parcelo', 'Freightly') }],
  warehouses: [3, { id, city: among('Lyon', 'Gdansk', 'Porto'), capacity: ref(900) }],
  inventory: [180, { product_id: ref(60), warehouse_id: ref(3), on_hand: ref(500) }],
  campaigns: [15, { id, name: named('Drive'), channel: among('email', 'search', 'social'), budget: amount }],
  reviews: [300, { id, product_id: ref(60), customer_id: ref(400), stars: ref(5), written_on: day }],
  tickets: [200, { id, customer_id: ref(400), priority: among('low', 'normal', 'urgent'), opened_on: day }],
  subscriptions: [
    150,
    { id, customer_id: ref(400), plan: among('Basic', 'Plus'), monthly_fee: amount, started_on: day },
  ],
};

export const SHOP = Object.entries(TABLES).map(([name, [rows, columns]]) => {
  const lines = Array.from({ length: rows }, (_, row) =>
    Object.values(columns)
      .map((cell) => cell(row))
      .join(),
  );
  return { filename: `${name}.csv`, csv: [Object.keys(columns).join(), ...lines].join('\n') };
});
