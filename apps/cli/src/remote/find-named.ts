interface Named {
  id: string;
  name: string;
}

const keyOf = (text: string): string => text.trim().normalize().toLowerCase();

/** By its id, or by its name in any letter case. Names need not be unique, so one that fits two is refused. */
export function findNamed<Item extends Named>(noun: string, all: Item[], wanted: string): Item {
  const key = keyOf(wanted);
  const byId = all.find(({ id }) => id === key);
  const [found, ...others] = byId ? [byId] : all.filter(({ name }) => keyOf(name) === key);
  if (!found) {
    const choice = all.length > 0 ? ` Choose from: ${all.map(({ name }) => name).join(', ')}.` : '';
    throw new Error(`You have no ${noun} "${wanted}".${choice}`);
  }
  if (others.length > 0) {
    const ids = [found, ...others].map(({ id }) => id).join(', ');
    throw new Error(`More than one ${noun} is called "${wanted}". Give its id: ${ids}.`);
  }
  return found;
}
