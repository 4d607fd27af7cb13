import { Column, Entity, PrimaryColumn, UpdateDateColumn } from 'typeorm';

@Entity('terms')
export class TermEntity {
  @PrimaryColumn('uuid')
  id!: string;

  @Column('uuid', { name: 'workspace_id' })
  workspaceId!: string;

  @Column('text')
  term!: string;

  /** By which the term is unique, whatever its case. */
  @Column('text', { name: 'term_key' })
  termKey!: string;

  @Column('text')
  definition!: string;

  @Column('text', { array: true })
  synonyms!: string[];

  @Column('timestamptz', { name: 'created_at' })
  createdAt!: Date;

  @UpdateDateColumn({ type: 'timestamptz', name: 'updated_at' })
  updatedAt!: Date;
}
