import { Column, Entity, PrimaryColumn } from 'typeorm';

/** A list that is null means all. */
@Entity('agents')
export class AgentEntity {
  @PrimaryColumn('uuid')
  id!: string;

  @Column('uuid', { name: 'workspace_id' })
  workspaceId!: string;

  @Column('text')
  name!: string;

  /** By which the name is unique and is looked up. PostgreSQL's own `lower` depends on the database's locale. */
  @Column('text', { name: 'name_key' })
  nameKey!: string;

  @Column('text', { nullable: true })
  instructions!: string | null;

  @Column('text', { nullable: true })
  model!: string | null;

  @Column('text', { array: true, nullable: true })
  tools!: string[] | null;

  @Column('uuid', { name: 'library_ids', array: true, nullable: true })
  libraryIds!: string[] | null;

  @Column('uuid', { name: 'source_ids', array: true, nullable: true })
  sourceIds!: string[] | null;

  @Column('text', { array: true })
  starters!: string[];

  @Column('timestamptz', { name: 'created_at' })
  createdAt!: Date;

  static keyOf(name: string): string {
    return name.normalize().toLowerCase();
  }
}
